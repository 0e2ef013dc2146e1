/** What the API types are made of but the Kafka Streams API does not name. Not for applications. */
@NullMarked
package io.millrace.support;

import org.jspecify.annotations.NullMarked;
