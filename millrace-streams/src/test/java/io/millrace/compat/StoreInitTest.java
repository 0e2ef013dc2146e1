package io.millrace.compat;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import org.apache.kafka.streams.processor.ProcessorContext;
import org.apache.kafka.streams.processor.StateStore;
import org.apache.kafka.streams.processor.StateStoreContext;
import org.junit.jupiter.api.Test;

class StoreInitTest {
    private static final class WithoutInit implements StateStore {
        @Override
        public String name() {
            return "store";
        }

        @Override
        public void close() {}

        @Override
        public boolean persistent() {
            return false;
        }

        @Override
        public boolean isOpen() {
            return false;
        }
    }

    @Test
    @SuppressWarnings("deprecation")
    void aStoreWithNeitherFormIsToldWhichToImplement() {
        StateStore store = new WithoutInit();

        assertThatThrownBy(() -> store.init((StateStoreContext) null, store))
                .hasMessageContaining("WithoutInit must implement init(StateStoreContext");
        assertThatThrownBy(() -> store.init((ProcessorContext) null, store))
                .hasMessageContaining("WithoutInit must implement init(StateStoreContext");
    }
}
