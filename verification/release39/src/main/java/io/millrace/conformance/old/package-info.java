/** Applications that use what Kafka Streams 4.0 removed. They are compiled against 3.9, and run on it and on Millrace. */
package io.millrace.conformance.old;
