/* Pig with random players, as a bare loop: one generator, no checks and no results but the count of turns. */

#include <stdint.h>

static inline uint64_t below(uint64_t *position, uint64_t count) {
    uint64_t word = *position += 0x9E3779B97F4A7C15u;
    word = (word ^ (word >> 30)) * 0xBF58476D1CE4E5B9u;
    word = (word ^ (word >> 27)) * 0x94D049BB133111EBu;
    return (unsigned __int128)(word ^ (word >> 31)) * count >> 64;
}

int64_t play(int64_t games, uint64_t position) {
    int64_t turns = 0;
    while (games--) {
        int scores[2] = {0, 0}, seat = 0, total = 0;
        for (turns++;;) {
            if (scores[seat] + total >= 100) break;
            if (below(&position, 2) == 0) {
                int face = 1 + below(&position, 6);
                if (face > 1) {
                    total += face;
                    continue;
                }
            } else {
                scores[seat] += total;
            }
            seat = 1 - seat, total = 0, turns++;
        }
    }
    return turns;
}
