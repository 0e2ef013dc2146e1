/**
 * What the API types are made of but the Kafka Streams API does not name, Millrace's own settings, and the few helpers
 * that several layers share. Not for applications.
 */
@NullMarked
package io.millrace.support;

import org.jspecify.annotations.NullMarked;
