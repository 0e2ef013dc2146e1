package io.millrace.state;

import java.util.Iterator;

/** Rows in the order of a scan. It holds no lock between calls, and the store may be written while it is open. */
public interface RowIterator extends Iterator<Row>, AutoCloseable {
    /** The row that {@code next} will return. */
    Row peek();

    @Override
    void close();
}
