/* Around the manual's C sample, which is in sample.inc: a game's own functions, which say what they were given. */
#include <hotpot.h>
#include <stdio.h>
#include <stdlib.h>

#define die(message) (fputs(message, stderr), exit(1))
#define upload_vertices(data, size) printf("%s vertices, ", (data) && (size) ? "some" : "no")
#define upload_indices(data, size) printf("%s indices, ", (data) && (size) ? "some" : "no")
#define add_draw(part, attributes, count) printf("a draw of %u\n", (attributes) && (count) ? (part)->index_count : 0)

int main(void) {
#include "sample.inc"
}
