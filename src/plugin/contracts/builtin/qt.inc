R"contracts(# Qt 5 and 6. Its locks, threads and thread pools have a model in the runtime.
version 1

# Implicit sharing. A string starts with a pointer to its data, and those with their count of owners. A function that
# changes a shared string lets go of the old data, which the last owner then changes in place or frees.
_ZN7QStringaS* | _ZN7QString6appendE* | _ZN7QString6assignE* | _ZN7QString13assign_helperE* | _ZN7QString4chopE* |
  _ZN7QString5eraseE* | _ZN7QString6expandE* | _ZN7QString4fillE* | _ZN7QString6insertE* | _ZN7QString6removeE* |
  _ZN7QString13nullTerminateE* | _ZN7QString11reallocDataE* | _ZN7QString15reallocGrowDataE* | _ZN7QString7replaceE* |
  _ZN7QString6resizeE* | _ZN7QString18resizeForOverwriteE* | _ZN7QString6setNumE* | _ZN7QString10setRawDataE* |
  _ZN7QString10setUnicodeE* | _ZN7QString8truncateE* | _ZN10QByteArrayaS* | _ZN10QByteArray6appendE* |
  _ZN10QByteArray6assignE* | _ZN10QByteArray4chopE* | _ZN10QByteArray5clearE* | _ZN10QByteArray5eraseE* |
  _ZN10QByteArray6expandE* | _ZN10QByteArray4fillE* | _ZN10QByteArray6insertE* | _ZN10QByteArray7prependE* |
  _ZN10QByteArray13nullTerminateE* | _ZN10QByteArray11reallocDataE* | _ZN10QByteArray15reallocGrowDataE* |
  _ZN10QByteArray6removeE* | _ZN10QByteArray7replaceE* | _ZN10QByteArray6resizeE* |
  _ZN10QByteArray18resizeForOverwriteE* | _ZN10QByteArray6setNumE* | _ZN10QByteArray10setRawDataE* |
  _ZN10QByteArray8truncateE*(*string, ...): releases(long(string)) if int(long(string)) > 1
_ZN7QString*_helper*ERS_* | _ZN10QByteArray*_helperERS_*(_, *string, ...):
  releases(long(string)) if int(long(string)) > 1

# These only read strings, or make new ones.
_ZNK7QString* | _ZN7QStringC* | _ZN7QString*_helperE* | _ZN7QString6numberE* | _ZN7QString*from* |
  _ZN7QString*asprintfE* | _ZNK10QByteArray* | _ZN10QByteArrayC* | _ZN10QByteArray*_helperE* |
  _ZN10QByteArray6numberE* | _ZN10QByteArray*from* | _ZN10QArrayData* | _ZN5QChar* | _ZNK5QChar* | _ZNK11QStringView* |
  _ZN9QtPrivate11argToQString* | _ZN9QtPrivate*QStringList_join* | _ZN9QtPrivate*E11QStringView* |
  _ZN9QtPrivate*E14QByteArrayView* | _ZN9QtPrivate*E13QLatin1String* | _Z*RK7QStringS1_ | _Z5qHash* | _Z9qHashBits* |
  _ZN9QHashSeed10globalSeedEv | _ZN9QHashData* | _ZN9QListData* | _ZN12QMapDataBase* | _ZNK12QMapNodeBase*

# These classes keep what they share to themselves, and order nothing that a program may count on.
_ZN6QDebug* | _ZNK6QDebug* | _ZN14QMessageLogger* | _ZNK14QMessageLogger* | _ZN11QTextStream* | _ZNK11QTextStream* |
  _ZN13QElapsedTimer* | _ZNK13QElapsedTimer* | _ZN14QDeadlineTimer* | _ZNK14QDeadlineTimer* | _ZN9QDateTime* |
  _ZNK9QDateTime* | _ZN5QDate* | _ZNK5QDate* | _ZN5QTime* | _ZNK5QTime* | _ZN7QLocale* | _ZNK7QLocale* | _ZN4QUrl* |
  _ZNK4QUrl* | _ZN5QUuid* | _ZNK5QUuid* | _ZN18QRegularExpression* | _ZNK18QRegularExpression* |
  _ZN23QRegularExpressionMatch* | _ZNK23QRegularExpressionMatch* | _ZN18QCryptographicHash* |
  _ZNK18QCryptographicHash* | _ZN16QRandomGenerator* | _ZNK16QRandomGenerator* | _ZN10QJsonValue* |
  _ZNK10QJsonValue* | _ZN10QJsonArray* | _ZNK10QJsonArray* | _ZN11QJsonObject* | _ZNK11QJsonObject* |
  _ZN13QJsonDocument* | _ZNK13QJsonDocument* | _ZN4QDir* | _ZNK4QDir* | _ZN9QFileInfo* | _ZNK9QFileInfo*

# The slow ways of a mutex, for the versions whose inline half has no annotations.
_ZN11QBasicMutex12lockInternalEv(*mutex): then acquires(mutex)
_ZN11QBasicMutex12lockInternalE*(*mutex, ...): then acquires(mutex) if result
_ZN11QBasicMutex*unlockInternal*(*mutex, ...): releases(mutex)

# The runtime's model need not see these.
_ZN11QBasicMutex15destroyInternal* | _ZN15QRecursiveMutexD* | _ZN14QReadWriteLockC* | _ZN14QReadWriteLockD* |
  _ZN14QReadWriteLock*Recursive* | _ZN14QWaitConditionC* | _ZN14QWaitConditionD* |
  _ZN14QWaitCondition7wake* | _ZN10QSemaphoreC* | _ZN10QSemaphoreD* | _ZN9QRunnableD* | _ZN9QRunnable6createE* |
  _ZN7QThread*sleepE* | _ZN7QThread*urrentThread* | _ZN7QThread16idealThreadCountEv |
  _ZN7QObjectC* | _ZN7QThreadC* | _ZN7QThread16createThreadImplE* | _ZN11QThreadPoolC* |
  _ZN11QThreadPool14globalInstanceEv | _ZNK11QThreadPool14maxThreadCountEv

# A future is shared through the pointer behind its table pointer. Its other end may be prebuilt, or a watcher.
_ZN20QFutureInterfaceBaseC* | _ZNK20QFutureInterfaceBase12progressText* | _ZN*9QtPrivate15ResultStoreBase* |
  _ZN*9QtPrivate18ResultIteratorBase* | _ZN*9QtPrivate14ExceptionStore* | _ZN12QtConcurrent16BlockSizeManager*
_ZN20QFutureInterfaceBase* | _ZNK20QFutureInterfaceBase*(*future, ...): may_synchronize(); releases(long(future + 8));
  then acquires(old(long(future + 8)))

# The handler of an event acquires there: see header_models.cpp.
_ZN16QCoreApplication9postEventEP7QObjectP6QEventi(_, *event, priority): may_synchronize(); releases(event + 4)
)contracts"
