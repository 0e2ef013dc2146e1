package io.millrace.operator;

import io.millrace.node.OperatorContext;
import io.millrace.node.Receiver;
import io.millrace.time.EventClock;
import org.apache.kafka.common.header.Headers;
import org.apache.kafka.streams.kstream.Windowed;
import org.apache.kafka.streams.kstream.Windows;

/** Emits each window's final result once event time has closed it. */
public interface WindowCloser {
    /** Called after each record, with that record's headers. */
    void emitClosed(Headers headers);

    static <K, A> WindowCloser ofFixedWindows(
            OperatorContext<Windowed<K>, Change<A>> context,
            Receiver<Windowed<K>, Change<A>> out,
            WindowWriter<K, A> table,
            Windows<?> windows,
            EventClock clock) {
        throw new UnsupportedOperationException("EmitStrategy.onWindowClose");
    }
}
