#include "account.h"

Account::Account() = default;
