package io.millrace.conformance.old;

import java.util.List;
import java.util.function.BiFunction;
import java.util.function.Function;
import org.apache.kafka.streams.kstream.Transformer;
import org.apache.kafka.streams.kstream.ValueTransformer;
import org.apache.kafka.streams.kstream.ValueTransformerWithKey;
import org.apache.kafka.streams.processor.Processor;
import org.apache.kafka.streams.processor.ProcessorContext;

/** The kinds of transformer and the old processor, each around a {@link UserCode}. */
@SuppressWarnings("deprecation")
record Steps(Journal journal, String name, long seed) {
    <R> Transformer<String, String, R> transformer(BiFunction<String, List<String>, R> result) {
        return new Keyed<>(true, result);
    }

    <R> ValueTransformerWithKey<String, String, R> withKey(Function<List<String>, R> result) {
        return new Keyed<>(false, (key, values) -> result.apply(values));
    }

    <R> ValueTransformer<String, R> withoutKey(Function<List<String>, R> result) {
        return new Keyed<>(false, (key, values) -> result.apply(values));
    }

    Processor<String, String> processor() {
        return new Keyed<>(true, (key, values) -> values);
    }

    private final class Keyed<R>
            implements Transformer<String, String, R>,
                    ValueTransformerWithKey<String, String, R>,
                    ValueTransformer<String, R>,
                    Processor<String, String> {
        private final boolean mayForward;
        private final BiFunction<String, List<String>, R> result;
        private UserCode code;

        Keyed(boolean mayForward, BiFunction<String, List<String>, R> result) {
            this.mayForward = mayForward;
            this.result = result;
        }

        @Override
        public void init(ProcessorContext context) {
            code = new UserCode(journal, name, seed, mayForward, context);
        }

        @Override
        public R transform(String key, String value) {
            return result.apply(key, code.results(key, value));
        }

        @Override
        public R transform(String value) {
            return transform("k0", value);
        }

        @Override
        public void process(String key, String value) {
            code.results(key, value);
        }

        @Override
        public void close() {}
    }
}
