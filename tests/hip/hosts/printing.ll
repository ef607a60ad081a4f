; A kernel that is marked as those that print are, so that HIP makes it the buffer through which
; kernels call the host. Only the device libraries would give a C kernel that mark.
target triple = "amdgcn-amd-amdhsa"

declare i8 addrspace(4)* @llvm.amdgcn.implicitarg.ptr()

define protected amdgpu_kernel void @printing(i32 %offset) #0 {
  %hidden = call i8 addrspace(4)* @llvm.amdgcn.implicitarg.ptr()
  %buffer = getelementptr i8, i8 addrspace(4)* %hidden, i32 %offset
  %byte = load volatile i8, i8 addrspace(4)* %buffer
  ret void
}

attributes #0 = { "amdgpu-implicitarg-num-bytes"="56" }

!llvm.module.flags = !{!0}
!0 = !{i32 4, !"amdgpu_hostcall", i32 1}
