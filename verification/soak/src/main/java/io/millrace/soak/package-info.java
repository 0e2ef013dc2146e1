/** Runs an application in three processes on a real broker, injects seeded faults, and checks every update. */
@NullMarked
package io.millrace.soak;

import org.jspecify.annotations.NullMarked;
