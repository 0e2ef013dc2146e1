/** What libraries' exception handlers link against. Not for applications. */
package org.apache.kafka.streams.errors.internals;
