package io.millrace.support;

import org.apache.kafka.streams.processor.ProcessorContext;

/** An error context that can also serve deserialization handlers written against the untyped processor context. */
public interface ProcessorContextSource {
    ProcessorContext processorContext();
}
