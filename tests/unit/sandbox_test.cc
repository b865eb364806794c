#include <gtest/gtest.h>

extern "C" {
#include "tests/shim/sandbox.h"
}

class Sandbox : public testing::Test
{
  protected:
    void SetUp() override
    {
        if (!shim_sandbox_is_available())
            GTEST_SKIP() << "this kernel has no Landlock";
    }

    /* Each must work outside the sandbox, or its failure inside would prove nothing. */
    static void expect_forbidden(std::initializer_list<shim_deed> deeds)
    {
        for (shim_deed deed : deeds) {
            EXPECT_TRUE(shim_sandbox_attempt(deed, false)) << "deed " << deed;
            EXPECT_FALSE(shim_sandbox_attempt(deed, true)) << "deed " << deed;
        }
    }
};

TEST_F(Sandbox, HidesTheUsersFiles)
{
    expect_forbidden({ SHIM_READ_FILE, SHIM_LIST_FOLDER });
}

TEST_F(Sandbox, ChangesNoFile)
{
    expect_forbidden({ SHIM_WRITE_FILE, SHIM_TRUNCATE_FILE, SHIM_CREATE_FILE, SHIM_CHANGE_MODE, SHIM_REMOVE_FILE });
}

TEST_F(Sandbox, RunsNoProgram)
{
    expect_forbidden({ SHIM_RUN_PROGRAM });
}

TEST_F(Sandbox, StartsNoProcess)
{
    if (shim_sandbox_lets_sanitizer_fork())
        GTEST_SKIP() << "a sanitizer forks to look for leaks";
    expect_forbidden({ SHIM_FORK });
}

TEST_F(Sandbox, ReachesNoOtherProcess)
{
    expect_forbidden({ SHIM_SIGNAL_OTHER, SHIM_TRACE_OTHER, SHIM_READ_OTHERS_MEMORY });
}

TEST_F(Sandbox, OpensNoUnixSocketAndNoPort)
{
    expect_forbidden({ SHIM_CONNECT_UNIX, SHIM_LISTEN_TCP });
}

TEST_F(Sandbox, LeavesWhatATabNeeds)
{
    for (shim_deed deed : { SHIM_CONNECT_TCP, SHIM_START_THREAD, SHIM_READ_RESOLVER_SETTINGS })
        EXPECT_TRUE(shim_sandbox_attempt(deed, true)) << "deed " << deed;
}
