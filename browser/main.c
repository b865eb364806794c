#include <stdio.h>

int main(void)
{
    fputs("tabloop: no commands are built in\n", stderr);
    return 2;
}
