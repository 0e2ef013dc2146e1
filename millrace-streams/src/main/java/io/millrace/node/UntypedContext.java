package io.millrace.node;

import io.millrace.compat.UntypedView;
import java.time.Duration;
import java.time.Instant;
import org.apache.kafka.common.header.Headers;
import org.apache.kafka.streams.errors.StreamsException;
import org.apache.kafka.streams.processor.Cancellable;
import org.apache.kafka.streams.processor.PunctuationType;
import org.apache.kafka.streams.processor.Punctuator;
import org.apache.kafka.streams.processor.StateStore;
import org.apache.kafka.streams.processor.To;
import org.jspecify.annotations.Nullable;

/** The older, untyped context that value transformers and the oldest deserialization handlers get. Neither may forward. */
public final class UntypedContext extends UntypedView {
    private final OperatorContext<?, ?> node;

    public UntypedContext(OperatorContext<?, ?> node) {
        super(node);
        this.node = node;
    }

    @Override
    @SuppressWarnings("TypeParameterUnusedInFormals")
    public <S extends StateStore> S getStateStore(String name) {
        return node.getStateStore(name);
    }

    @Override
    public Cancellable schedule(Duration interval, PunctuationType type, Punctuator punctuator) {
        return node.schedule(interval, type, punctuator);
    }

    @Override
    public Cancellable schedule(Instant startTime, Duration interval, PunctuationType type, Punctuator punctuator) {
        return node.schedule(startTime, interval, type, punctuator);
    }

    @Override
    public <K, V> void forward(K key, V value) {
        forward(key, value, To.all());
    }

    @Override
    public <K, V> void forward(K key, V value, To to) {
        throw new StreamsException(
                "This context does not allow forward(), since it could change the key. Return the result instead, or use process().");
    }

    @Override
    public void commit() {
        node.commit();
    }

    @Override
    public @Nullable String topic() {
        return node.input().topic();
    }

    @Override
    public int partition() {
        return node.input().partition();
    }

    @Override
    public long offset() {
        return node.input().offset();
    }

    @Override
    public Headers headers() {
        return node.input().headers();
    }

    @Override
    public long timestamp() {
        return node.input().timestamp();
    }

    @Override
    public long currentSystemTimeMs() {
        return node.currentSystemTimeMs();
    }

    @Override
    public long currentStreamTimeMs() {
        return node.currentStreamTimeMs();
    }
}
