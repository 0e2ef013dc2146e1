/** Opens RocksDB for a store, within the native budget of the process. Knows keys and values only as bytes. */
@NullMarked
package io.millrace.state.rocksdb;

import org.jspecify.annotations.NullMarked;
