/** Seeded input, and checksums of output. Nothing here knows of an engine. */
@NullMarked
package io.millrace.bench.data;

import org.jspecify.annotations.NullMarked;
