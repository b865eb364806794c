sources += base/url/draft.h base/url/host.c base/url/parse.c base/url/percent.c base/url/url.c base/url/url.h
