package io.millrace.dsl;

import io.millrace.operator.TableView;
import org.apache.kafka.streams.kstream.GlobalKTable;
import org.jspecify.annotations.Nullable;

/** A global table. Every node can open its view without being connected to the store. */
record DslGlobalTable<K, V>(TableView<K, V> view, @Nullable String queryableStoreName) implements GlobalKTable<K, V> {}
