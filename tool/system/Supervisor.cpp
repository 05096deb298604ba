#include "tool/system/Supervisor.h"

#include "tool/system/Process.h"
#include "tool/system/Sweeper.h"

#include "llvm/ADT/ScopeExit.h"
#include "llvm/Support/raw_ostream.h"

#include <array>
#include <atomic>
#include <csignal>
#include <cstring>
#include <fstream>
#include <mutex>
#include <set>
#include <thread>

#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

namespace smfit {
namespace {

/// Time is counted in the parent's ticks, so that it stands still after Ctrl-Z.
constexpr unsigned TicksPerSecond = 10;

/// A piece of work under way, in memory that both processes share.
struct Slot {
  /// The hash of its name; 0 if the slot is free.
  std::atomic<size_t> Key;
  std::atomic<unsigned> Ticks;
};

using Slots = std::array<Slot, 1024>;

uint64_t residentBytes(pid_t Process) {
  uint64_t Size = 0, Resident = 0;
  std::ifstream("/proc/" + std::to_string(Process) + "/statm") >> Size >>
      Resident;
  return Resident * sysconf(_SC_PAGESIZE);
}

[[noreturn]] void failTo(const char *Action) {
  throw std::system_error(errno, std::generic_category(), Action);
}

class Supervisor : public Guard {
public:
  explicit Supervisor(const WorkLimits &Limits) : Limits(Limits) {
    void *Memory = mmap(nullptr, sizeof(Slots), PROT_READ | PROT_WRITE,
                        MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (Memory == MAP_FAILED)
      failTo("cannot map memory");
    Table = new (Memory) Slots();

    sigemptyset(&Awaited);
    for (int Signal : {SIGINT, SIGTERM, SIGHUP, SIGCHLD})
      sigaddset(&Awaited, Signal);
    sigset_t Before;
    sigprocmask(SIG_BLOCK, &Awaited, &Before);
    auto Unblock = llvm::make_scope_exit(
        [&] { sigprocmask(SIG_SETMASK, &Before, nullptr); });
    std::signal(SIGCHLD, SIG_DFL);
    llvm::outs().flush();
    while (pid_t Child = startChild())
      watch(Child);
  }

  std::optional<std::string> run(const std::string &Name,
                                 const std::function<void()> &Work) override {
    size_t Key = std::hash<std::string>()(Name) | 1;
    if (auto Known = Failed.find(Key); Known != Failed.end())
      return Known->second;
    std::unique_lock Alone(Turn, std::defer_lock);
    if (IsSerial)
      Alone.lock();
    Slot &Own = claim(Key);
    Current = &Own;
    auto Release = llvm::make_scope_exit([&] {
      Current = nullptr;
      Own.Key = 0;
      Own.Ticks = 0;
    });
    Work();
    return std::nullopt;
  }

  void nextFile() override {
    if (Current)
      Current->Ticks = 0;
  }

private:
  Slot &claim(size_t Key) {
    for (;; std::this_thread::yield())
      for (Slot &Each : *Table)
        if (size_t Free = 0; Each.Key.compare_exchange_strong(Free, Key))
          return Each;
  }

  /// 0 in the child.
  static pid_t startChild() {
    pid_t Parent = getpid(), Child = fork();
    if (Child < 0)
      failTo("cannot start a process");
    if (Child == 0) {
      prctl(PR_SET_PDEATHSIG, SIGKILL);
      if (getppid() != Parent)
        _exit(1);
    }
    return Child;
  }

  /// Returns if another child is to be started.
  void watch(pid_t Child) {
    int Status = 0;
    while (waitpid(Child, &Status, WNOHANG) == 0) {
      timespec Tick = {0, 1'000'000'000 / TicksPerSecond};
      siginfo_t Info;
      int Signal = sigtimedwait(&Awaited, &Info, &Tick);
      // Ctrl-C has reached the child too; a hang-up may not have.
      if (Signal > 0 && Signal != SIGCHLD &&
          (Signal != SIGINT || Info.si_code != SI_KERNEL))
        kill(Child, Signal);
      if (Signal < 0 && stopsOverLimit(Child))
        return;
    }
    if (WIFEXITED(Status)) {
      stopSweeper();
      _exit(WEXITSTATUS(Status));
    }
    int Signal = WTERMSIG(Status);
    if (sigismember(&Awaited, Signal) || Signal == SIGQUIT || Signal == SIGPIPE)
      throw Interrupted{Signal};
    std::string Crash =
        std::string("smfit crashed (") + strsignal(Signal) + ")";
    if (!blame(Crash + " while it analysed this"))
      throw std::runtime_error(Crash);
  }

  bool stopsOverLimit(pid_t Child) {
    size_t Late = 0;
    bool IsBusy = false;
    for (Slot &Each : *Table)
      if (size_t Key = Each.Key) {
        IsBusy = true;
        if (++Each.Ticks > Limits.Time.count() * TicksPerSecond)
          Late = Key;
      }
    if (!Late && !(IsBusy && residentBytes(Child) > Limits.MemoryBytes))
      return false;
    // It may have moved on to work that must not be cut short.
    kill(Child, SIGSTOP);
    siginfo_t Ignored;
    waitid(P_PID, Child, &Ignored, WSTOPPED | WEXITED | WNOWAIT);
    std::set<size_t> Busy = busy();
    if (Late ? !Busy.contains(Late) : Busy.empty()) {
      kill(Child, SIGCONT);
      return false;
    }
    kill(Child, SIGKILL);
    waitpid(Child, nullptr, 0);
    if (Late)
      Failed[Late] = "the analysis was stopped after " +
                     std::to_string(Limits.Time.count()) +
                     " s; --file-time-limit gives it longer";
    else
      blame("the analysis was stopped at " +
            std::to_string(Limits.MemoryBytes >> 20) + " MB of memory");
    Table = new (Table) Slots();
    return true;
  }

  std::set<size_t> busy() const {
    std::set<size_t> Keys;
    for (const Slot &Each : *Table)
      if (Each.Key)
        Keys.insert(Each.Key);
    return Keys;
  }

  /// With several pieces of work under way, the next child does one at a time.
  /// False if there was none.
  bool blame(const std::string &Reason) {
    std::set<size_t> Busy = busy();
    if (Busy.size() == 1)
      Failed[*Busy.begin()] = Reason;
    IsSerial = Busy.size() > 1;
    Table = new (Table) Slots();
    return !Busy.empty();
  }

  WorkLimits Limits;
  Slots *Table = nullptr;
  sigset_t Awaited;
  std::map<size_t, std::string> Failed;
  bool IsSerial = false;
  std::mutex Turn;
  /// That of this thread's work.
  static inline thread_local Slot *Current = nullptr;
};

} // namespace

uint64_t defaultMemoryLimit() {
  return static_cast<uint64_t>(sysconf(_SC_PHYS_PAGES)) *
         sysconf(_SC_PAGESIZE) / 2;
}

Guard &supervise(const WorkLimits &Limits) {
  static Supervisor Only(Limits);
  return Only;
}

} // namespace smfit
