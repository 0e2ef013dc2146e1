/** Defines and checks an application's settings, and derives those of its Kafka clients. */
@NullMarked
package io.millrace.config;

import org.jspecify.annotations.NullMarked;
