package io.millrace.dsl;

import io.millrace.operator.TableOutput;
import io.millrace.operator.window.WindowRule;
import org.apache.kafka.common.serialization.Serde;
import org.jspecify.annotations.Nullable;

/**
 * What the steps below a windowed aggregation need to know of it.
 *
 * @param keySerde for the keys without their windows; null stands for the default
 */
record WindowedResults(
        WindowRule rule,
        boolean emitsOnClose,
        DslStore store,
        TableOutput output,
        @Nullable Serde<?> keySerde) {}
