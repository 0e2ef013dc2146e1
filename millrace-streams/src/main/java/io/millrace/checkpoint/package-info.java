/** Where a task stood at a commit, as plain values, and the bytes in which Kafka keeps them. */
@NullMarked
package io.millrace.checkpoint;

import org.jspecify.annotations.NullMarked;
