/** Bare names that the build step of Quarkus links against. They assign nothing. */
package org.apache.kafka.streams.processor.internals.assignment;
