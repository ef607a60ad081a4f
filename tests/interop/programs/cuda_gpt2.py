"""cuda_gpt2.py none|index|nan: three steps of GPT-2 training, with a fault planted in the last."""

import sys

import torch
import transformers

planted = sys.argv[1]
torch.manual_seed(0)
model = transformers.GPT2LMHeadModel(transformers.GPT2Config()).cuda()
optimizer = torch.optim.AdamW(model.parameters(), lr=1e-5)
tokens = torch.randint(0, 50000, (2, 128)).cuda()

for step in range(3):
    positions = torch.arange(128)[None]
    if step == 2 and planted == "index":
        positions[0, 5] = 5000
    if step == 2 and planted == "nan":
        with torch.no_grad():
            model.transformer.h[2].mlp.c_fc.weight.fill_(3e38)
            model.transformer.h[2].ln_2.weight.fill_(1000)
    mask = torch.ones_like(tokens)
    loss = model(tokens, labels=tokens, position_ids=positions.cuda(), attention_mask=mask).loss
    optimizer.zero_grad()
    loss.backward()
    optimizer.step()
    print(f"{loss.item():.2f}")
