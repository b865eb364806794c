/* tab/net/local.h: how the host of a local page's origin is spelt. Both ends of a tab's channel use it. */
#pragma once

#define LOCAL_HOST_PREFIX "local-"
#define LOCAL_HOST_SUFFIX ".localhost"
enum { LOCAL_HOST_DIGITS = 12 };
