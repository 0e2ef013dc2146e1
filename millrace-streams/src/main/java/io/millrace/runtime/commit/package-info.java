/** Makes the work of tasks durable in Kafka, and reads back where they stood. */
@NullMarked
package io.millrace.runtime.commit;

import org.jspecify.annotations.NullMarked;
