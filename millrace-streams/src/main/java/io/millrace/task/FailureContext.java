package io.millrace.task;

import io.millrace.node.UntypedContext;
import io.millrace.state.InputCursor;
import io.millrace.support.ProcessorContextSource;
import org.apache.kafka.common.header.Headers;
import org.apache.kafka.streams.errors.ErrorHandlerContext;
import org.apache.kafka.streams.processor.ProcessorContext;
import org.apache.kafka.streams.processor.TaskId;
import org.jspecify.annotations.Nullable;

/** Where a failure happened, as exception handlers are told. */
record FailureContext(String processorNodeId, InputCursor input, Task task)
        implements ErrorHandlerContext, ProcessorContextSource {
    @Override
    public TaskId taskId() {
        return task.id();
    }

    @Override
    public ProcessorContext processorContext() {
        return new UntypedContext(task.contextOf(processorNodeId));
    }

    @Override
    public @Nullable String topic() {
        return input.topic();
    }

    @Override
    public int partition() {
        return input.partition();
    }

    @Override
    public long offset() {
        return input.offset();
    }

    @Override
    public Headers headers() {
        return input.headers();
    }

    @Override
    public long timestamp() {
        return input.timestamp();
    }

    @Override
    public byte @Nullable [] sourceRawKey() {
        return input.sourceRawKey();
    }

    @Override
    public byte @Nullable [] sourceRawValue() {
        return input.sourceRawValue();
    }

    @Override
    public String toString() {
        return "task %s, node %s, topic %s, partition %d, offset %d"
                .formatted(taskId(), processorNodeId, topic(), partition(), offset());
    }
}
