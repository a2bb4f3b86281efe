// expect: clean
// flags: -std=c++17 -lgrpc++ -lgrpc -lgpr -labsl_synchronization
// needs: libgrpc++-dev
// A gRPC server echoes messages over a Unix socket to clients in the same process, all with the callback API.
#include <grpcpp/generic/async_generic_service.h>
#include <grpcpp/generic/generic_stub.h>
#include <grpcpp/grpcpp.h>

#include <future>
#include <thread>

struct Echo : grpc::ServerGenericBidiReactor {
  grpc::ByteBuffer message;
  Echo() { StartRead(&message); }
  void OnReadDone(bool) override { StartWriteAndFinish(&message, {}, grpc::Status::OK); }
  void OnDone() override { delete this; }
};

struct Service : grpc::CallbackGenericService {
  grpc::ServerGenericBidiReactor* CreateReactor(grpc::GenericCallbackServerContext*) override { return new Echo; }
};

int main() {
  const std::string address = "unix:echo.socket";
  Service service;
  grpc::ServerBuilder builder;
  builder.AddListeningPort(address, grpc::InsecureServerCredentials());
  builder.RegisterCallbackGenericService(&service);
  auto server = builder.BuildAndStart();
  grpc::GenericStub stub(grpc::CreateChannel(address, grpc::InsecureChannelCredentials()));
  auto client = [&] {
    for (int i = 0; i < 200; ++i) {
      grpc::ClientContext context;
      grpc::Slice text(std::string(100, 'x'));
      grpc::ByteBuffer request(&text, 1), reply;
      auto answered = std::make_shared<std::promise<bool>>();
      auto answer = answered->get_future();
      stub.UnaryCall(&context, "/echo/Echo", {}, &request, &reply,
                     [answered](grpc::Status status) { answered->set_value(status.ok()); });
      if (!answer.get() || reply.Length() != 100) abort();
    }
  };
  std::thread one(client), other(client);
  one.join();
  other.join();
  server->Shutdown();
}
