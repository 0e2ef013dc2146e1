/** The metrics of one application instance, under the names and tags of Kafka Streams. */
@NullMarked
package io.millrace.metrics;

import org.jspecify.annotations.NullMarked;
