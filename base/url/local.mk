sources += base/url/url.h
