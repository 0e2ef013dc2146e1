/** Runs a real, disposable Kafka broker or cluster on loopback, in this JVM or in processes of its own. */
@NullMarked
package io.millrace.broker;

import org.jspecify.annotations.NullMarked;
