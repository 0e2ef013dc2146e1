/** A Quarkus application, which shows that its Kafka Streams extension builds and runs on Millrace. */
package io.millrace.frameworks.quarkus;
