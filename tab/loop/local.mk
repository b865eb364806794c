sources += tab/loop/chooser.h tab/loop/loop.h
