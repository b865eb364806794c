#include <gtest/gtest.h>

#include <algorithm>
#include <memory>
#include <random>

extern "C" {
#include "tests/shim/loop.h"
}

namespace
{

struct Loop {
    explicit Loop(const char *schedule = nullptr, bool is_virtual = true)
        : shim(shim_loop_new(is_virtual, schedule), shim_loop_free)
    {
    }

    void *timer(const char *name, int due_ms, int owner = 0)
    {
        return shim_loop_post(shim.get(), { name, due_ms, 0, false, false, false, owner });
    }

    void message(const char *name, int priority = 0)
    {
        shim_loop_post(shim.get(), { name, 0, priority, true, false, false, 0 });
    }

    std::string run()
    {
        return shim_loop_run(shim.get());
    }

    std::unique_ptr<shim_loop, decltype(&shim_loop_free)> shim;
};

} // namespace

TEST(Loop, TasksRunByPriorityThenInOrderAndIdleOnesLast)
{
    Loop loop;
    shim_loop_post(loop.shim.get(), { "idle", 0, 0, false, true, false, 0 });
    loop.message("low", -2);
    loop.message("a");
    loop.timer("b", 0);
    loop.message("high", 2);
    EXPECT_EQ(loop.run(), "high a b low idle ");
}

TEST(Loop, RandomTimersFireByDeadlineThenCreationAndCancelledOnesNever)
{
    for (unsigned seed = 0; seed < 20; seed++) {
        std::mt19937 random(seed);
        Loop loop;
        std::vector<std::tuple<int, int, void *>> timers;
        for (int i = 0; i < 200; i++) {
            int due_ms = 1 + static_cast<int>(random() % 40);
            timers.emplace_back(due_ms, i, loop.timer(std::to_string(i).c_str(), due_ms));
        }
        std::shuffle(timers.begin(), timers.end(), random);
        std::string expected;
        for (int i = 0; i < 70; i++, timers.pop_back()) {
            shim_loop_cancel(loop.shim.get(), std::get<2>(timers.back()));
            expected += "-" + std::to_string(std::get<1>(timers.back())) + " ";
        }
        std::sort(timers.begin(), timers.end());
        for (const auto &timer : timers)
            expected += std::to_string(std::get<1>(timer)) + " ";
        ASSERT_EQ(loop.run(), expected) << "seed " << seed;
    }
}

TEST(Loop, DroppingAnOwnerLeavesTheOthersTasks)
{
    Loop loop;
    loop.timer("ready", 0, 1);
    loop.timer("waiting", 5, 1);
    loop.timer("other", 9, 2);
    shim_loop_drop_owner(loop.shim.get(), 1);
    EXPECT_EQ(loop.run(), "-ready -waiting other ");
}

TEST(Loop, AWeakTimerFiresOnlyWhileSomethingElseKeepsTheLoopBusy)
{
    Loop loop;
    shim_loop_post(loop.shim.get(), { "early", 5, 0, false, false, true, 0 });
    shim_loop_post(loop.shim.get(), { "late", 3600000, 0, false, false, true, 0 });
    loop.timer("strong", 10);
    EXPECT_EQ(loop.run(), "early strong ");
}

TEST(Loop, AHoldKeepsTheLoopFromBeingIdle)
{
    Loop loop(nullptr, false);
    shim_loop_post_from_thread(loop.shim.get(), "response", 20);
    EXPECT_EQ(loop.run(), "response ");
}

TEST(Loop, ItIsIdleAgainAfterATaskThatTheIdleHookPosted)
{
    for (const char *schedule : { static_cast<const char *>(nullptr), "0" }) {
        Loop loop(schedule);
        shim_loop_post_when_idle(loop.shim.get(), "command");
        EXPECT_EQ(loop.run(), "command ");
    }
}

TEST(VirtualTime, SkipsWaitingButNotPastWorkUnderWay)
{
    Loop loop;
    loop.timer("hour", 3600000);
    shim_loop_post_from_thread(loop.shim.get(), "response", 20);
    EXPECT_EQ(loop.run(), "response hour ");
    EXPECT_GE(shim_loop_now_ms(loop.shim.get()), 3600000);
}

TEST(VirtualTime, KeepsAWorkersTimersInOrderWithThePages)
{
    for (const char *schedule : { static_cast<const char *>(nullptr), "0" }) {
        Loop loop(schedule);
        loop.timer("before", 100000);
        loop.timer("after", 300000);
        shim_loop_add_worker(loop.shim.get(), "worker", 200000);
        EXPECT_EQ(loop.run(), "before worker after ");
    }
}

TEST(Chooser, PicksAmongSourcesButNeverWithinOne)
{
    const std::pair<const char *, const char *> runs[] = {
        { "0", "t1 t2 m " },
        { "1:1", "m t1 t2 " },
        { "2:1", "t1 m t2 " },
        { "1:2", "t1 t2 m " },
    };
    for (const auto &[schedule, expected] : runs) {
        Loop loop(schedule);
        loop.timer("t1", 0);
        loop.timer("t2", 0);
        loop.message("m");
        EXPECT_EQ(loop.run(), expected) << schedule;
    }
}

TEST(Chooser, LetsNoFarTimerPassAMessage)
{
    Loop with_message("1:1");
    with_message.timer("timer", 500);
    with_message.message("message");
    EXPECT_EQ(with_message.run(), "message timer ");
}

TEST(Chooser, LetsAResponseBeLate)
{
    Loop loop("1:1");
    loop.timer("timer", 500);
    shim_loop_post_from_thread(loop.shim.get(), "response", 0);
    EXPECT_EQ(loop.run(), "timer response ");
}

TEST(Chooser, RefusesMalformedSchedules)
{
    for (const char *schedule : { "", "1", "0:1", "1:0", "2:1,1:1", "1:1,", "a:b", "1:1 ", "99999999999:1" })
        EXPECT_FALSE(shim_schedule_is_valid(schedule)) << schedule;
    EXPECT_TRUE(shim_schedule_is_valid("2:1,15:3"));
}

TEST(PageLock, ScriptAndRenderingNeverOverlap)
{
    shim_frames frames = shim_render_while_busy({ true, false, 5000, 2000 });
    EXPECT_GT(frames.count, 200);
    EXPECT_EQ(frames.foreign_count, frames.count);
    EXPECT_EQ(frames.overlap_count, 0);
    EXPECT_EQ(frames.mid_task_count, 0);
}

TEST(PageLock, ALongTaskHoldsAFrameBack)
{
    shim_frames frames = shim_render_while_busy({ false, false, 200000, 1 });
    EXPECT_EQ(frames.count, 1);
    EXPECT_GE(frames.longest_wait_us, 200000);
}

TEST(PageLock, AFloodOfMessagesHoldsNoFrameBack)
{
    shim_frames frames = shim_render_while_busy({ true, false, 100, 2000 });
    EXPECT_GE(frames.count, 11);
    EXPECT_LT(frames.longest_wait_us, 17000);
}

TEST(PageLock, SwitchedOffItLetsFramesIntoATaskWithoutOverlap)
{
    shim_frames frames = shim_render_while_busy({ true, true, 200000, 1 });
    EXPECT_GE(frames.mid_task_count, 11);
    EXPECT_EQ(frames.overlap_count, 0);
}
