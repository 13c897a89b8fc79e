#include "server/commands/service_manager.h"
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>
#include <cstddef>
#include <cstdlib>
#include <string>
#include <string_view>
#include "server/config/log.h"

namespace stoa {
void reportReady() {
  constexpr std::string_view kMessage = "READY=1";
  const char* const variable = std::getenv("NOTIFY_SOCKET");
  const std::string path = variable ? variable : "";
  if (path.empty()) return;

  sockaddr_un address{.sun_family = AF_UNIX};
  const size_t length = offsetof(sockaddr_un, sun_path) + path.copy(address.sun_path, sizeof address.sun_path);
  if (path.starts_with('@')) address.sun_path[0] = '\0';  // An abstract socket.
  const int sender = socket(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC, 0);
  if (sendto(sender, kMessage.data(), kMessage.size(), 0, reinterpret_cast<const sockaddr*>(&address), length) < 0) {
    writeLog(LogLevel::Warning, "Cannot tell the service manager at " + path + " that the server is ready");
  }
  if (sender >= 0) close(sender);
}
}  // namespace stoa
