package io.millrace.conformance.interpreter;

import io.millrace.conformance.scenario.Operator;
import io.millrace.conformance.scenario.Option;
import java.time.Duration;
import org.apache.kafka.streams.kstream.KStream;
import org.apache.kafka.streams.kstream.KTable;
import org.apache.kafka.streams.kstream.Predicate;
import org.apache.kafka.streams.kstream.Suppressed;
import org.apache.kafka.streams.kstream.Suppressed.BufferConfig;
import org.apache.kafka.streams.kstream.Suppressed.StrictBufferConfig;
import org.apache.kafka.streams.kstream.ValueMapper;
import org.apache.kafka.streams.kstream.ValueMapperWithKey;
import org.apache.kafka.streams.kstream.ValueTransformerWithKey;
import org.apache.kafka.streams.kstream.ValueTransformerWithKeySupplier;
import org.apache.kafka.streams.processor.ProcessorContext;
import org.jspecify.annotations.Nullable;

/** The operators that make a table from one input. How often they call a function is not defined, so none observes. */
final class Tables {
    private final UserCode code;
    private final StoreFactory store;
    private final boolean named;

    Tables(UserCode code) {
        this.code = code;
        this.store = new StoreFactory(code);
        this.named = code.get(Option.NAMED);
    }

    KTable<Object, Object> from(KStream<Object, Object> in) {
        if (store.isMaterialized()) {
            return named ? in.toTable(code.named(), store.keyValue()) : in.toTable(store.keyValue());
        }
        return named ? in.toTable(code.named()) : in.toTable();
    }

    KTable<Object, Object> derive(KTable<Object, Object> in) {
        Operator operator = code.node().operator();
        KTable<Object, Object> table = switch (operator) {
            case TABLE_FILTER -> filter(in);
            case TABLE_FILTER_NOT -> filterNot(in);
            case TABLE_MAP_VALUES -> code.get(Option.WITH_KEY) ? mapValuesWithKey(in) : mapValues(in);
            case TRANSFORM_VALUES -> transformValues(in);
            case SUPPRESS ->
                in.suppress(named ? suppressed().withName(code.node().name()) : suppressed());
            default -> throw new IllegalArgumentException(code.node() + " yields no table");
        };
        code.observe("queryable as " + table.queryableStoreName());
        return table;
    }

    private KTable<Object, Object> filter(KTable<Object, Object> in) {
        if (store.isMaterialized()) {
            return named
                    ? in.filter(code::test, code.named(), store.keyValue())
                    : in.filter(code::test, store.keyValue());
        }
        return named ? in.filter(code::test, code.named()) : in.filter(code::test);
    }

    private KTable<Object, Object> filterNot(KTable<Object, Object> in) {
        Predicate<Object, Object> drop = (key, value) -> !code.test(key, value);
        if (store.isMaterialized()) {
            return named ? in.filterNot(drop, code.named(), store.keyValue()) : in.filterNot(drop, store.keyValue());
        }
        return named ? in.filterNot(drop, code.named()) : in.filterNot(drop);
    }

    private KTable<Object, Object> mapValues(KTable<Object, Object> in) {
        ValueMapper<Object, Object> mapper = value -> code.newValue(null, value);
        if (store.isMaterialized()) {
            return named
                    ? in.mapValues(mapper, code.named(), store.keyValue())
                    : in.mapValues(mapper, store.keyValue());
        }
        return named ? in.mapValues(mapper, code.named()) : in.mapValues(mapper);
    }

    private KTable<Object, Object> mapValuesWithKey(KTable<Object, Object> in) {
        ValueMapperWithKey<Object, Object, Object> mapper = code::newValue;
        if (store.isMaterialized()) {
            return named
                    ? in.mapValues(mapper, code.named(), store.keyValue())
                    : in.mapValues(mapper, store.keyValue());
        }
        return named ? in.mapValues(mapper, code.named()) : in.mapValues(mapper);
    }

    private KTable<Object, Object> transformValues(KTable<Object, Object> in) {
        ValueTransformerWithKeySupplier<Object, Object, Object> supplier = Transformer::new;
        if (store.isMaterialized()) {
            return named
                    ? in.transformValues(supplier, store.keyValue(), code.named())
                    : in.transformValues(supplier, store.keyValue());
        }
        return named ? in.transformValues(supplier, code.named()) : in.transformValues(supplier);
    }

    @SuppressWarnings("unchecked") // Only tables with windowed keys are given UNTIL_CLOSED.
    private Suppressed<Object> suppressed() {
        int records = code.get(Option.CAPACITY);
        // What an entry weighs is the engine's own business, so a limit in bytes fits either nothing or everything.
        long bytes = records == 1 ? 1 : 10_000_000;
        BufferConfig<?> buffer = switch (code.get(Option.BUFFER)) {
            case UNBOUNDED -> BufferConfig.unbounded();
            case EMIT_AT_RECORDS -> BufferConfig.maxRecords(records).emitEarlyWhenFull();
            case EMIT_AT_BYTES -> BufferConfig.maxBytes(bytes);
            case FAIL_AT_RECORDS -> BufferConfig.maxRecords(records).shutDownWhenFull();
            case FAIL_AT_BYTES -> BufferConfig.unbounded().withMaxBytes(bytes);
        };
        if (code.get(Option.UNLOGGED)) {
            buffer = buffer.withLoggingDisabled();
        }
        return code.get(Option.UNTIL_CLOSED)
                ? (Suppressed<Object>) (Suppressed<?>) Suppressed.untilWindowCloses((StrictBufferConfig) buffer)
                : Suppressed.untilTimeLimit(Duration.ofMillis(code.get(Option.SIZE_MS)), buffer);
    }

    private final class Transformer implements ValueTransformerWithKey<Object, Object, Object> {
        private String applicationId = "init() was not called";

        @Override
        public void init(ProcessorContext context) {
            applicationId = context.applicationId();
        }

        @Override
        public @Nullable Object transform(Object key, @Nullable Object value) {
            return value == null && code.get(Option.SALT) % 3 != 2
                    ? null
                    : code.newValue(key, applicationId + Text.of(value));
        }

        @Override
        public void close() {}
    }
}
