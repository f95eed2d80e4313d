/* A Connect Four engine that speaks UGI, for the tests and the benchmark. It plays the leftmost free column.
 *
 * Its one argument, if any, is a file where it logs what it is told. With the option Fault set, it
 * misbehaves in the position "7". */
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static char fault[64], played[64];

static int is_fault(const char *name) { return !strcmp(played, "7") && !strcmp(fault, name); }

static int first_free_column(void) {
    int heights[256] = {0}, column = '1';
    for (const char *move = played; *move; move++) heights[(unsigned char)*move]++;
    while (heights[column] == 6) column++;
    return column;
}

static void go(void) {
    if (is_fault("segfault")) {
        fputs("about to fall\n", stderr);
        raise(SIGSEGV);
    }
    if (is_fault("spin")) for (volatile int forever = 1; forever;) {}
    while (is_fault("flood")) puts("info depth 1 nodes 1");
    while (is_fault("endless line")) putchar(0xff);
    if (is_fault("chatter")) puts("\xff\xfe hello\r\n\r\ninfo string bestmove 5 nodes 99\r");
    if (is_fault("scores")) {
        puts("info depth 2 multipv 1 score cp 5 pv 4");
        puts("info depth 3 multipv 1 score mate 3 pv 1 2 1");
        puts("info depth 3 multipv 2 score cp -20 nodes 6 pv 2 1");
        puts("info depth 3 multipv 3 score mate -2 pv 3 1");
        puts("info depth 3 multipv 4 score cp 90 upperbound pv 5");
    }
    puts("info depth 3 seldepth 9 nodes 7 time 0 nps 7000");
    if (is_fault("string")) puts("info string nodes 99");
    printf("bestmove %c ponder 2\n", is_fault("illegal") ? '9' : first_free_column());
    if (is_fault("twice")) puts("bestmove 6");
    if (is_fault("exit later")) exit(4);
}

int main(int argc, char **argv) {
    FILE *log = argc > 1 ? fopen(argv[1], "w") : NULL;
    char line[256];
    while (fgets(line, sizeof line, stdin)) {
        if (log) {
            fputs(line, log);
            fflush(log);
        }
        if (!strcmp(line, "ugi\n")) {
            puts("id name Leftmost\nid author Plymark");
            puts("option name Fault type string default none");
            puts("option name Own Book type check default false\nugiok");
        }
        if (!strcmp(line, "isready\n")) puts("readyok");
        if (!strcmp(line, "position startpos\n")) played[0] = 0;
        if (!strcmp(line, "quit\n")) break;
        if (!strncmp(line, "go ", 3)) go();
        sscanf(line, "setoption name Fault value %63[^\n]", fault);
        sscanf(line, "position fen %63s", played);
        fflush(stdout);
    }
    return 0;
}
