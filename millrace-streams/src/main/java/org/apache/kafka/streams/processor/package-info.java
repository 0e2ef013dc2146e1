/**
 * What processors and stores work with: task ids, timestamp extractors, partitioners, punctuation and restore
 * callbacks.
 */
package org.apache.kafka.streams.processor;
