/* A dominoes bot. For each decision it reads one line of JSON and writes one line.
 * Standard output is only for moves: debug with fprintf(stderr, ...). */
#define _POSIX_C_SOURCE 200809L
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Just enough JSON for the kit's lines: a value is a pointer to its first character, or NULL. */

static const char *after(const char *json) {
    int depth = 0;
    for (; depth > 0 || !strchr(",:]}", *json); json++) {
        if (*json == '"') {
            for (json++; *json != '"'; json++) json += *json == '\\';
        } else {
            depth += (*json == '[' || *json == '{') - (*json == ']' || *json == '}');
        }
    }
    return json;
}

static const char *first(const char *json) { return strchr("]}", json[1]) ? NULL : json + 1; }

static const char *next(const char *json) {
    json = after(json);
    return strchr("]}", *json) ? NULL : json + 1;
}

static const char *item(const char *list, int index) {
    const char *found = first(list);
    while (found && index-- > 0) found = next(found);
    return found;
}

static const char *field(const char *object, const char *name) {
    size_t length = strlen(name);
    for (const char *key = first(object); key; key = next(next(key)))
        if (!strncmp(key + 1, name, length) && key[length + 1] == '"') return next(key);
    return NULL;
}

/* "3-6@left" lays the 3 against the left end, and leaves the 6 open. False for draw, pass and flip. */
static int read_halves(const char *text, int *one, int *other) {
    char *end;
    *one = (int)strtol(text + 1, &end, 10);
    *other = *end == '-' ? atoi(end + 1) : 0;
    return *end == '-';
}

/* The unseen tiles with this number, less those that the seat is known not to hold. */
static int could_hold(const char *view, int seat, int number) {
    const char *lacks = item(field(view, "lacks"), seat);
    int count = 0, one, other, high, low;
    for (const char *tile = first(field(view, "unseen")); tile; tile = next(tile)) {
        if (!read_halves(tile, &one, &other) || (one != number && other != number)) continue;
        count++;
        for (const char *lacked = first(lacks); lacked; lacked = next(lacked))
            count -= read_halves(lacked, &high, &low) && high == one && low == other;
    }
    return count;
}

static const char *choose(const char *view) {
    int next_seat = atoi(field(view, "seat")) + 1;
    if (!item(field(view, "hand_sizes"), next_seat)) next_seat = 0;

    const char *best = NULL, *points = first(field(view, "points"));
    int best_worth = INT_MIN;
    for (const char *move = first(field(view, "legal_moves")); move; move = next(move), points = next(points)) {
        /* Score, shed pips, and leave a number that the next seat is unlikely to match. */
        int touching, exposed, worth = -1000;
        if (read_halves(move, &touching, &exposed))
            worth = 4 * atoi(points) + touching + exposed + 6 * (touching == exposed)
                - 2 * could_hold(view, next_seat, exposed);
        if (worth > best_worth) best = move, best_worth = worth;
    }
    return best;
}

int main(void) {
    char *line = NULL;
    size_t room = 0;
    while (getline(&line, &room, stdin) > 0) {
        const char *move = choose(field(line, "view"));
        printf("%.*s\n", (int)(after(move) - move) - 2, move + 1);
        fflush(stdout);
    }
    free(line);
    return 0;
}
