/** The DSL: streams, tables and windows, the options of their operators, and the serdes of windowed keys. */
package org.apache.kafka.streams.kstream;
