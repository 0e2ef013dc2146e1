/** The local files of Kafka Streams 3.9 to 4.4, as {@code docs/internals/formats.md} describes them. */
@NullMarked
package io.millrace.state.apache;

import org.jspecify.annotations.NullMarked;
