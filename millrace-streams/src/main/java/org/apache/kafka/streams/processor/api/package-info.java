/** The Processor API: an application's own processors, their records and their contexts. */
package org.apache.kafka.streams.processor.api;
