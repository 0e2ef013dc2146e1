package io.millrace.operator;

import static io.millrace.node.OperatorFactory.oneToOne;

import io.millrace.node.OperatorFactory;
import io.millrace.node.Receiver;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.apache.kafka.streams.KeyValue;
import org.apache.kafka.streams.kstream.ForeachAction;
import org.apache.kafka.streams.kstream.KeyValueMapper;
import org.apache.kafka.streams.kstream.Predicate;
import org.apache.kafka.streams.kstream.ValueMapperWithKey;
import org.jspecify.annotations.Nullable;

/** The operators on streams that keep no state. */
public final class StreamOperators {
    private StreamOperators() {}

    public static <K, V> OperatorFactory<K, V, K, V> passThrough() {
        return oneToOne((context, out) -> out::accept);
    }

    public static <K, V> OperatorFactory<K, V, K, V> filter(Predicate<? super K, ? super V> predicate) {
        return oneToOne((context, out) -> (key, value, timestampMs, headers) -> {
            if (predicate.test(key, value)) {
                out.accept(key, value, timestampMs, context.derive(headers));
            }
        });
    }

    public static <K, V> OperatorFactory<K, V, K, V> peek(ForeachAction<? super K, ? super V> action) {
        return oneToOne((context, out) -> (key, value, timestampMs, headers) -> {
            action.apply(key, value);
            out.accept(key, value, timestampMs, context.derive(headers));
        });
    }

    public static <K, V> OperatorFactory<K, V, Void, Void> foreach(ForeachAction<? super K, ? super V> action) {
        return oneToOne((context, out) -> (key, value, timestampMs, headers) -> action.apply(key, value));
    }

    /** All tasks share the stream, so each line is one write, and no task closes it. */
    public static <K, V> OperatorFactory<K, V, Void, Void> print(
            OutputStream stream, String label, KeyValueMapper<? super K, ? super V, String> text) {
        return foreach((key, value) -> {
            String line = "[" + label + "]: " + text.apply(key, value) + System.lineSeparator();
            try {
                stream.write(line.getBytes(StandardCharsets.UTF_8));
            } catch (IOException e) {
                throw new UncheckedIOException("Cannot print the records labelled " + label, e);
            }
        });
    }

    public static <K, V, KOut> OperatorFactory<K, V, KOut, V> selectKey(
            KeyValueMapper<? super K, ? super V, ? extends KOut> mapper) {
        return oneToOne((context, out) -> (key, value, timestampMs, headers) ->
                out.accept(mapper.apply(key, value), value, timestampMs, context.derive(headers)));
    }

    public static <K, V, VOut> OperatorFactory<K, V, K, VOut> mapValues(
            ValueMapperWithKey<? super K, ? super V, ? extends VOut> mapper) {
        return oneToOne((context, out) -> (key, value, timestampMs, headers) ->
                out.accept(key, mapper.apply(key, value), timestampMs, context.derive(headers)));
    }

    public static <K, V, KOut, VOut> OperatorFactory<K, V, KOut, VOut> map(
            KeyValueMapper<? super K, ? super V, ? extends KeyValue<? extends KOut, ? extends VOut>> mapper) {
        return oneToOne((context, out) -> (key, value, timestampMs, headers) -> {
            KeyValue<? extends KOut, ? extends VOut> pair = required(mapper.apply(key, value));
            out.accept(pair.key, pair.value, timestampMs, context.derive(headers));
        });
    }

    public static <K, V, KOut, VOut> OperatorFactory<K, V, KOut, VOut> flatMap(
            KeyValueMapper<? super K, ? super V, ? extends Iterable<? extends KeyValue<? extends KOut, ? extends VOut>>>
                    mapper) {
        return (context, out) -> (key, value, timestampMs, headers) -> {
            for (KeyValue<? extends KOut, ? extends VOut> pair : required(mapper.apply(key, value))) {
                out.accept(pair.key, pair.value, timestampMs, context.derive(headers));
            }
        };
    }

    public static <K, V, VOut> OperatorFactory<K, V, K, VOut> flatMapValues(
            ValueMapperWithKey<? super K, ? super V, ? extends Iterable<? extends VOut>> mapper) {
        return (context, out) -> (key, value, timestampMs, headers) -> {
            for (VOut mapped : required(mapper.apply(key, value))) {
                out.accept(key, mapped, timestampMs, context.derive(headers));
            }
        };
    }

    /** Sends each record to the first child whose predicate it meets. The map is read, in its order, when a task starts. */
    public static <K, V> OperatorFactory<K, V, K, V> branch(
            Map<String, Predicate<? super K, ? super V>> predicateByChild) {
        return oneToOne((context, out) -> {
            List<Predicate<? super K, ? super V>> predicates = List.copyOf(predicateByChild.values());
            List<Receiver<K, V>> children =
                    predicateByChild.keySet().stream().map(context::child).toList();
            return (key, value, timestampMs, headers) -> {
                for (int i = 0; i < predicates.size(); i++) {
                    if (predicates.get(i).test(key, value)) {
                        children.get(i).accept(key, value, timestampMs, headers);
                        return;
                    }
                }
            };
        });
    }

    private static <T> T required(@Nullable T mapped) {
        return Objects.requireNonNull(mapped, "The KeyValueMapper must not return null.");
    }
}
