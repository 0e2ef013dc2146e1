package io.millrace.state.typed;

import io.millrace.metrics.StoreMetrics;
import io.millrace.metrics.TaskMetrics;
import io.millrace.state.Footprint;
import io.millrace.state.InputCursor;
import io.millrace.state.KeyValueRows;
import io.millrace.state.Row;
import io.millrace.state.RowIterator;
import io.millrace.state.Rows;
import io.millrace.state.SessionRows;
import io.millrace.state.StoreKind;
import io.millrace.state.StoreSpec;
import io.millrace.state.VersionedRows;
import io.millrace.state.WindowRows;
import io.millrace.state.typed.StoreCore.Opened;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Times the operations on any kind of rows. It stands in front of them only from the recording level DEBUG on. */
final class MeteredRows implements InvocationHandler {
    private static final List<String> BY_KEY = List.of("put", "get", "delete", "range", "all", "prefix-scan");

    private final Rows<?> rows;
    private final StoreKind kind;
    private final OperationTimes times;
    private final StoreMetrics metrics;
    private final InputCursor input;

    private MeteredRows(Rows<?> rows, StoreKind kind, OperationTimes times, InputCursor input) {
        this.rows = rows;
        this.kind = kind;
        this.times = times;
        this.metrics = times.metrics;
        this.input = input;
    }

    /** Declares the store's metrics, and returns the store as it is to be used from now on. */
    @SuppressWarnings("unchecked") // The proxy has the interface of the rows' kind, which is R.
    static <K, V, R extends Rows<R>> Opened<K, V, R> of(Opened<K, V, R> store, StoreSpec spec, TaskMetrics task) {
        R rows = store.rows();
        StoreKind kind = spec.shape().kind();
        StoreMetrics metrics = task.store(spec.shape().metricsScope(), spec.name());
        List<String> operations = switch (kind) {
            case KEY_VALUE, VERSIONED -> BY_KEY;
            case WINDOW -> List.of("put", "fetch");
            case SESSION -> List.of("put", "fetch", "remove");
        };
        operations.forEach(metrics::declareOperation);
        if (rows instanceof Footprint footprint) {
            task.addCache(footprint::heldBytes);
            if (spec.shape().persistent()) {
                metrics.declareRocksDb(footprint::diskProperty);
            } else {
                metrics.declareKeys(footprint::rowsInMemory);
            }
        }
        if (!task.isDetailed()) {
            return store;
        }
        OperationTimes times = new OperationTimes(metrics);
        R metered = (R) new MeteredRows(rows, kind, times, store.input()).proxy();
        return new Opened<>(metered, store.codec().timedBy(times), store.host(), store.input(), store.standalone());
    }

    private Object proxy() {
        Class<?> type = switch (kind) {
            case KEY_VALUE -> KeyValueRows.class;
            case WINDOW -> WindowRows.class;
            case SESSION -> SessionRows.class;
            case VERSIONED -> VersionedRows.class;
        };
        return Proxy.newProxyInstance(type.getClassLoader(), new Class<?>[] {type}, this);
    }

    @Override
    public @Nullable Object invoke(Object proxy, Method method, @Nullable Object[] arguments) throws Throwable {
        if (method.getName().equals("live")) {
            // Such updates would be neither counted nor timed.
            return null;
        }
        boolean writes = method.getName().equals("put") || method.getName().equals("deleteKnown");
        boolean timed = writes || method.getName().equals("get") || method.getReturnType() == RowIterator.class;
        long startNanos = System.nanoTime() - (timed ? times.begin(writes) : 0);
        Object result;
        try {
            result = method.invoke(rows, arguments);
        } catch (InvocationTargetException e) {
            throw e.getTargetException();
        }
        long tookNanos = System.nanoTime() - startNanos;
        if (result instanceof Rows<?> view) {
            return new MeteredRows(view, kind, times, input).proxy();
        }
        if (result instanceof RowIterator iterator) {
            return new Timed(iterator, scan(method.getName(), arguments), startNanos);
        }
        if (method.getName().equals("get")) {
            times.lookedUp(isTimeIndexed() ? "fetch" : "get", tookNanos, result != null);
        } else if (writes) {
            metrics.ran(write(arguments), tookNanos);
            metrics.wrote(input.timestamp());
        }
        return result;
    }

    private boolean isTimeIndexed() {
        return kind == StoreKind.WINDOW || kind == StoreKind.SESSION;
    }

    private String write(@Nullable Object[] arguments) {
        return switch (kind) {
            case KEY_VALUE, VERSIONED -> arguments[1] instanceof byte[] ? "put" : "delete";
            case WINDOW -> "put";
            case SESSION -> arguments[3] == null ? "remove" : "put";
        };
    }

    private String scan(String method, @Nullable Object[] arguments) {
        if (isTimeIndexed()) {
            return "fetch";
        }
        if (method.equals("withPrefix")) {
            return "prefix-scan";
        }
        return arguments[0] == null && arguments[1] == null ? "all" : "range";
    }

    /** A scan does its work as it is read, so it lasts until it is closed. */
    private final class Timed implements RowIterator {
        private final RowIterator iterator;
        private final String operation;
        private final long startNanos;
        private boolean closed;

        Timed(RowIterator iterator, String operation, long startNanos) {
            this.iterator = iterator;
            this.operation = operation;
            this.startNanos = startNanos;
        }

        @Override
        public boolean hasNext() {
            return iterator.hasNext();
        }

        @Override
        public Row next() {
            return iterator.next();
        }

        @Override
        public Row peek() {
            return iterator.peek();
        }

        @Override
        public void close() {
            iterator.close();
            if (!closed) {
                closed = true;
                long tookNanos = System.nanoTime() - startNanos;
                metrics.ran(operation, tookNanos);
                metrics.iterated(tookNanos);
            }
        }
    }
}
