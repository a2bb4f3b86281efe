// Inner loops that call prebuilt Qt. Usage: qt_loops SHAPE THREADS. Each thread works on objects of its own.
#include <QtCore/QByteArray>
#include <QtCore/QHash>
#include <QtCore/QJsonDocument>
#include <QtCore/QJsonObject>
#include <QtCore/QMutex>
#include <QtCore/QObject>
#include <QtCore/QStringList>
#include <cstdio>
#include <map>
#include <string>
#include <thread>
#include <vector>

namespace {

long count_words() {
  QHash<QString, int> counts;
  for (int round = 0; round < 60'000; ++round) {
    const QString line = QStringLiteral("order %1 of customer %2").arg(round % 1000).arg(round % 37);
    for (const QString& word : line.split(u' ')) ++counts[word.toUpper()];
  }
  return counts.size();
}

long convert_json() {
  long sum = 0;
  for (int round = 0; round < 30'000; ++round) {
    const QJsonObject order{{"id", round}, {"customer", QString::number(round % 37)}};
    sum += QJsonDocument::fromJson(QJsonDocument(order).toJson())["id"].toInt();
  }
  return sum;
}

long encode_bytes() {
  long sum = 0;
  for (int round = 0; round < 400'000; ++round)
    sum += QByteArray::fromBase64(QByteArray::number(round).repeated(4).toBase64()).size();
  return sum;
}

long emit_signals() {
  long calls = 0;
  QObject sender;
  QObject::connect(&sender, &QObject::objectNameChanged, [&calls] { ++calls; });
  const QStringList names = {"even", "odd"};
  for (int round = 0; round < 2'000'000; ++round) sender.setObjectName(names[round % 2]);
  return calls;
}

long lock_mutex() {
  long sum = 0;
  QMutex mutex;
  for (int round = 0; round < 2'000'000; ++round) {
    const QMutexLocker locked(&mutex);
    ++sum;
  }
  return sum;
}

// The worst case: a call that does next to nothing.
long call_getter() {
  long sum = 0;
  const QObject object;
  for (int round = 0; round < 30'000'000; ++round) sum += object.thread() != nullptr ? 1 : 0;
  return sum;
}

}  // namespace

int main(int count, char** arguments) {
  const std::map<std::string, long (*)()> shapes = {{"strings", count_words}, {"json", convert_json},
                                                    {"base64", encode_bytes}, {"signals", emit_signals},
                                                    {"mutex", lock_mutex},    {"getter", call_getter}};
  if (count != 3 || !shapes.contains(arguments[1])) return std::fputs("usage: qt_loops SHAPE THREADS\n", stderr), 2;
  const auto work = [shape = shapes.at(arguments[1])] { std::printf("%ld\n", shape()); };
  std::vector<std::jthread> others;
  for (int number = 1; number < std::stoi(arguments[2]); ++number) others.emplace_back(work);
  work();
}
