// require("Name") gives an interface or a namespace that is written in C.
declare module '*';
