// The runtime's functions that check a call of a prebuilt function against its contract.
#pragma once

// Rows as in entry_points.h.
#define OMNISAN_CONTRACT_ENTRY_POINTS(ENTRY)
