#include "tool/system/Supervisor.h"

#include <csignal>
#include <cstdio>
#include <gtest/gtest.h>
#include <thread>
#include <vector>

#include <unistd.h>

namespace smfit {
namespace {

using namespace std::chrono_literals;

/// Runs \p Bad beside sound work, and prints what became of both.
[[noreturn]] void runBeside(const WorkLimits &Limits, void (*Bad)()) {
  Guard &Watch = supervise(Limits);
  std::optional<std::string> OfSound;
  std::thread Other([&] {
    OfSound = Watch.run("sound", [] { std::this_thread::sleep_for(50ms); });
  });
  std::optional<std::string> OfBad = Watch.run("bad", Bad);
  Other.join();
  std::fprintf(stderr, "sound: %s; bad: %s", OfSound.value_or("done").c_str(),
               OfBad.value_or("done").c_str());
  _exit(7);
}

TEST(Supervisor, BlamesACrashOnItsOwnWork) {
  EXPECT_EXIT(runBeside({60s, UINT64_MAX},
                        [] {
                          std::this_thread::sleep_for(10ms);
                          std::raise(SIGKILL);
                        }),
              testing::ExitedWithCode(7), "sound: done; bad: smfit crashed");
}

TEST(Supervisor, StopsAHang) {
  EXPECT_EXIT(runBeside({2s, UINT64_MAX}, [] { pause(); }),
              testing::ExitedWithCode(7),
              "sound: done; bad: .* stopped after 2 s");
}

TEST(Supervisor, GivesEachFileOfOneWorkTheWholeTime) {
  EXPECT_EXIT(runBeside({2s, UINT64_MAX},
                        [] {
                          for (int File = 0; File < 12; ++File) {
                            supervise({}).nextFile();
                            std::this_thread::sleep_for(250ms);
                          }
                        }),
              testing::ExitedWithCode(7), "sound: done; bad: done");
}

TEST(Supervisor, StopsWorkThatTakesTooMuchMemory) {
  EXPECT_EXIT(runBeside({60s, 200 << 20},
                        [] {
                          std::vector<char> Much(250 << 20, 1);
                          for (volatile char *First = Much.data(); *First;)
                            pause();
                        }),
              testing::ExitedWithCode(7), "sound: done; bad: .* at 200 MB");
}

TEST(Supervisor, DoesNotRetryACrashInOtherWork) {
  auto Crash = [] {
    try {
      supervise({60s, UINT64_MAX});
      std::raise(SIGKILL);
    } catch (const std::runtime_error &Error) {
      std::fputs(Error.what(), stderr);
      _exit(1);
    }
  };
  EXPECT_EXIT(Crash(), testing::ExitedWithCode(1), "smfit crashed \\(Killed");
}

} // namespace
} // namespace smfit
