kernel void empty(void) {}
kernel void add(global float *values, float amount) {
    values[get_global_id(0)] += amount;
}
kernel void spin(global float *values, int rounds) {
    float x = values[get_global_id(0)];
    for (int i = 0; i < rounds; i++) x = x * 0.5f + 1.0f;
    values[get_global_id(0)] = x;
}
