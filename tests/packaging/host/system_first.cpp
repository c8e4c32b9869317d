// Only parsed. The system's headers come first, with all their macros.
#include <arpa/inet.h>
#include <arpa/nameser.h>
#include <elf.h>
#include <fcntl.h>
#include <linux/fs.h>
#include <linux/if_packet.h>
#include <linux/io_uring.h>
#include <linux/perf_event.h>
#include <net/if.h>
#include <netinet/tcp.h>
#include <sys/epoll.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <sys/queue.h>
#include <sys/sysmacros.h>
#include <sys/user.h>
#include <sys/wait.h>
#include <syslog.h>
#include <termios.h>

#include <weir/query.hpp>
#include <weir/weir.hpp>

static_assert(BLOCK_SIZE == 1024, "the host keeps its macro");
