/** The record that tests pipe into the test driver and read from it. */
package org.apache.kafka.streams.test;
