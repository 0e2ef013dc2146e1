/** Runs a real, disposable Kafka broker on loopback, in this JVM or in a process of its own. */
@NullMarked
package io.millrace.broker;

import org.jspecify.annotations.NullMarked;
