/** The exceptions that an application can meet, and the handlers that decide what follows a failure. */
package org.apache.kafka.streams.errors;
