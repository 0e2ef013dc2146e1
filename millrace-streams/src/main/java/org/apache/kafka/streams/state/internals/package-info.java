/** What applications and libraries link against to build, configure and query stores. Not public API. */
package org.apache.kafka.streams.state.internals;
